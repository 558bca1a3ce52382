import { startChatTab } from "./chat-tab.js";
import { element } from "./element.js";
import { startRegexTab } from "./regex-tab.js";

const tabs: NodeListOf<HTMLElement> = document.querySelectorAll("[role=tab]");
for (const chosen of tabs) {
  chosen.addEventListener("click", () => {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      element(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
    }
  });
}
startChatTab();
startRegexTab();
