import { element } from "./dom.js";
import { startRegexTab } from "./regex/tab.js";
import { startTokensTab } from "./tokens/tab.js";

const tabs: NodeListOf<HTMLElement> = document.querySelectorAll("[role=tab]");

function choose(chosen: HTMLElement): void {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    element(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
  }
}

for (const tab of tabs) tab.addEventListener("click", () => choose(tab));
startTokensTab();
startRegexTab();
