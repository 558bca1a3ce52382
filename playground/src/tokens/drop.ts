/** Calls `take` with the files that are chosen in `picker` or dropped on `zone`. A dropped folder gives its own files. */
export function acceptFiles(zone: HTMLElement, picker: HTMLInputElement, take: (files: File[]) => void): void {
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])];
    // The same file can then be chosen again, once it is mended.
    picker.value = "";
    if (files.length > 0) take(files);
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
      const files = entry?.isDirectory ? await filesIn(entry as FileSystemDirectoryEntry) : [...dataTransfer.files];
      if (files.length > 0) take(files);
    });
  }
}

async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  // Each read gives only some of the entries, and an empty one is the last.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const entry of entries.filter(({ isFile }) => isFile) as FileSystemFileEntry[]) {
      files.push(await new Promise<File>((resolve, reject) => entry.file(resolve, reject)));
    }
  }
}
