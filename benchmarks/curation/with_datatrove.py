"""datatrove's MinHash and n-gram filters as they come. It reads JSON, and prints the rows that they take."""

import json
import sys
from tempfile import TemporaryDirectory

from datatrove.data import Document
from datatrove.pipeline.decont import NGramsDecontFilter, NGramsDecontIndexer
from datatrove.pipeline.dedup import MinhashDedupSignature


def copies(texts: list[str], language: str, folder: str) -> list[int]:
    """Its later stages join the rows that agree on a bucket, and keep one of each cluster. Here that is the first."""
    step = MinhashDedupSignature(folder, language=language)
    parents = list(range(len(texts)))
    firsts: dict[tuple[int, ...], int] = {}

    def root(row: int) -> int:
        while parents[row] != row:
            row = parents[row]
        return row

    for row, text in enumerate(texts):
        shingles = step.get_shingles(text)
        for number, bucket in enumerate(step.get_signature(shingles) if shingles.size else []):
            low, high = sorted((root(row), root(firsts.setdefault((number, *bucket), row))))
            parents[high] = low
    return [row for row, parent in enumerate(parents) if parent != row]


def leaks(texts: list[str], questions: list[str], language: str, folder: str) -> list[int]:
    # The indexer needs lighteval only to download tasks.
    NGramsDecontIndexer._requires_dependencies = []
    indexer = NGramsDecontIndexer(folder, language=language)
    step = NGramsDecontFilter(folder, language=language)
    step._index_hashes = {run: "questions" for question in questions for run in indexer.compute_hashes(question)}
    return [row for row, text in enumerate(texts) if step.filter(Document(text, str(row))) is not True]


def main() -> None:
    texts, questions, language = json.load(sys.stdin)
    with TemporaryDirectory() as folder:
        print(json.dumps(leaks(texts, questions, language, folder) if questions else copies(texts, language, folder)))


main()
