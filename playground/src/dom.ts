// What both tabs need of the page. Users' text only ever becomes text nodes.

const COPIED_MS = 1500;

export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** A new element, with some properties and children. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function button(text: string, onclick: () => void, className = ""): HTMLButtonElement {
  return create("button", { type: "button", className, onclick }, text);
}

/** A button that saves a file which the page has made. */
export function saveButton(file: File, text = `Save ${file.name}`): HTMLButtonElement {
  function save(): void {
    const href = URL.createObjectURL(file);
    create("a", { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  }
  return button(text, save, "save");
}

/** A folded part of the page. */
export function fold(title: string, ...children: (Node | string)[]): HTMLDetailsElement {
  return create("details", {}, create("summary", {}, title), ...children);
}

/** A text, with a dot drawn behind each space. The space itself stays, so a selection copies exactly too. */
export function spacedCode(text: string): HTMLElement {
  return styledCode(text, / /, "space");
}

export function copyablePattern(pattern: string): HTMLElement {
  return copyable(pattern, spacedCode(pattern));
}

export function copyableText(text: string): HTMLElement {
  return copyable(text, create("code", {}, text));
}

export function copyableCommand(command: string): HTMLElement {
  return copyable(command, styledCode(command, /\S+/, "word"));
}

/** Text that is shown exactly. Each match of `styled` gets the class. */
function styledCode(text: string, styled: RegExp, className: string): HTMLElement {
  const pieces = text.split(new RegExp(`(${styled.source})`));
  const code = create("code");
  for (const [at, piece] of pieces.entries()) code.append(at % 2 ? create("span", { className }, piece) : piece);
  return code;
}

function copyable(text: string, code: HTMLElement): HTMLElement {
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // A page that is not served securely has no clipboard.
      getSelection()?.selectAllChildren(code);
      copy.textContent = "Selected";
    }
    setTimeout(() => copy.replaceChildren("Copy"), COPIED_MS);
  });
  return create("div", { className: "copyable" }, code, copy);
}

/** A line that says what is being worked on. Without a `share`, its bar only moves to and fro. */
export function working(text: string, share?: number): HTMLElement {
  return create("p", { className: "working" }, create("progress", share === undefined ? {} : { value: share }), text);
}

/** Marks a result as belonging to an earlier input, or as current again. What is stale cannot be copied. */
export function setStale(result: HTMLElement, isStale: boolean): void {
  result.ariaBusy = String(isStale);
  for (const text of result.querySelectorAll<HTMLElement>(".copyable")) text.inert = isStale;
}

/**
 * Keeps texts for a return to the page, and gives those that were kept. Browsers would refill the fields by themselves,
 * but at a time of their choosing and with no event, so that a result could belong to another text.
 */
export function remember(key: string, read: () => Record<string, string>): Record<string, string> | undefined {
  addEventListener("pagehide", () => {
    try {
      sessionStorage.removeItem(key);
      sessionStorage.setItem(key, JSON.stringify(read()));
    } catch {
      // The texts are too long to keep, or storage is switched off. The page then starts anew.
    }
  });
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}
