const MAX_REMEMBERED_NAMES = 1000;

/** `" Answer Start"` is `answer_start`. */
export function plainName(name: string): string {
  return name.trim().toLowerCase().replace(/\s+/g, "_");
}

/** Gives a name the spelling that it has among `wanted`, if it is there but for case and separators. */
export function columnNamer(wanted: readonly string[]): (name: string) => string {
  const essence = (name: string): string => plainName(name).replace(/[_-]/g, "");
  const spellings = new Map(wanted.map((name) => [essence(name), name]));
  const remembered = new Map(wanted.map((name) => [name, name]));
  return (name: string): string => {
    let spelling = remembered.get(name);
    if (spelling === undefined) {
      spelling = spellings.get(essence(name)) ?? name;
      if (remembered.size < MAX_REMEMBERED_NAMES) remembered.set(name, spelling);
    }
    return spelling;
  };
}
