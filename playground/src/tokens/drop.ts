/** Files that were chosen together, and their folder's name if that was dropped. */
export interface Dropped {
  readonly files: readonly File[];
  readonly folder?: string;
}

/** The one folder inside a model's that belongs to its tokenizer. */
const TEMPLATE_FOLDER = "additional_chat_templates";

/** Calls `take` with the files that are chosen in `picker` or dropped on `zone`. A dropped folder gives its own files. */
export function acceptFiles(zone: HTMLElement, picker: HTMLInputElement, take: (dropped: Dropped) => void): void {
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])];
    // The same file can then be chosen again, once it is mended.
    picker.value = "";
    if (files.length > 0) take({ files });
  });
  const card = picker.closest("section") as HTMLElement;
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    zone.addEventListener(type, async (event) => {
      const { dataTransfer } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      card.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const entry = dataTransfer.items[0].webkitGetAsEntry();
      const dropped = entry?.isDirectory
        ? { files: await filesIn(entry as FileSystemDirectoryEntry), folder: entry.name }
        : { files: [...dataTransfer.files] };
      if (dropped.files.length > 0) take(dropped);
    });
  }
}

async function filesIn(folder: FileSystemDirectoryEntry, prefix = ""): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  // Each read gives only some of the entries, and an empty one is the last.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files.sort((first, second) => (first.name < second.name ? -1 : 1));
    for (const entry of entries) {
      if (entry.isFile) {
        const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
        files.push(new File([file], prefix + entry.name));
      } else if (entry.name === TEMPLATE_FOLDER) {
        files.push(...(await filesIn(entry as FileSystemDirectoryEntry, `${TEMPLATE_FOLDER}/`)));
      }
    }
  }
}
