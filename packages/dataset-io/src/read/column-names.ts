const MAX_REMEMBERED_NAMES = 1000;

/**
 * Gives a name the spelling that it has among `wanted`, if it is there but for case and separators: `" Answer Start"`
 * becomes `answer_start`.
 */
export function columnNamer(wanted: readonly string[]): (name: string) => string {
  if (wanted.length === 0) return (name) => name;
  const essence = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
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
