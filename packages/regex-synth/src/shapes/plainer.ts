import { choice, group, type Item, keyOf, type Shape } from "./shape.js";

/** Whether one option takes all that another does, as `[0-9]+` does of `0+`. Only single runs are compared. */
function covers([wide, more]: Shape, [narrow, further]: Shape): boolean {
  if (more || further || wide?.kind !== "run" || narrow?.kind !== "run") return false;
  return wide.atom.set.isSupersetOf(narrow.atom.set) && wide.min <= narrow.min && wide.max >= narrow.max;
}

function optionsOf(shape: Shape): readonly Shape[] {
  return shape.length === 1 && shape[0].kind === "choice" ? shape[0].options : [shape];
}

/** The same language, with no option that adds nothing, and no round written out beside its loop: `/a(?:/a)*` is `(?:/a)+`. */
export function plainer(shape: Shape): Shape {
  const items: Item[] = [];
  for (const item of shape) {
    if (item.kind === "run") items.push(item);
    else if (item.kind === "choice") {
      const all = [
        ...new Map(
          item.options
            .map(plainer)
            .flatMap(optionsOf)
            .map((option) => [keyOf(option), option]),
        ).values(),
      ];
      const options = all.filter((option) => !all.some((other) => other !== option && covers(other, option)));
      items.push(...(options.length === 1 ? options[0] : [choice(options)]));
    } else {
      const body = plainer(item.body);
      const isWrittenOut = body.length > 1 && item.max > 1 && keyOf(items.slice(-body.length)) === keyOf(body);
      if (isWrittenOut) items.length -= body.length;
      items.push(group(body, item.min + Number(isWrittenOut), item.max + Number(isWrittenOut)));
    }
  }
  return items;
}
