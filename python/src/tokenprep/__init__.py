"""Turn raw datasets into exact training features for language models, and show that they are right.

Each command is a function, such as `chat` or `qa_features`. `Encoder` works on one row, prompt or rollout at a time.
"""

from ._encoder import Encoder as Encoder
from ._encoder import Prompt as Prompt
from ._encoder import Reply as Reply
from ._encoder import Rollout as Rollout
from ._jobs import *  # noqa: F403
from ._jobs import __version__ as __version__
from ._problems import Error as Error
from ._problems import Notice as Notice
from ._problems import NoticeWarning as NoticeWarning
from ._problems import OptionError as OptionError
from ._problems import Place as Place
from ._problems import ProcessError as ProcessError
from ._report import Report as Report
from ._report import Rows as Rows
