import { element } from "./dom.js";
import { startRegexTab } from "./regex/tab.js";
import { startTokensTab } from "./tokens/tab.js";

const tabs: NodeListOf<HTMLElement> = document.querySelectorAll("[role=tab]");

/** Rows and replies share a panel, since they share the model and most settings. */
const panelOf = (tab: HTMLElement): string => tab.getAttribute("aria-controls") ?? "";

function choose(chosen: HTMLElement): void {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    element(panelOf(tab)).hidden = panelOf(tab) !== panelOf(chosen);
  }
}

for (const tab of tabs) tab.addEventListener("click", () => choose(tab));
startTokensTab();
startRegexTab();
