// Lays out the package in the current folder as its tarball has it. A tarball is read far from this repository, so it
// brings the pages that its README links to, and a changelog that includes what is not yet released.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { ROOT } from "./set-up.js";

/** @type {RegExp} */
const LINK = /!?\[([^\]]*)\]\((?!https?:|#)([^)#\s]+)(#[^)]*)?\)/g;

/** @type {{ name: string, files: string[], scripts?: object, publishConfig: { directory: string, access: string } }} */
const { scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
const { directory, access } = manifest.publishConfig;

rmSync(directory, { recursive: true, force: true });
for (const name of manifest.files) cpSync(name, join(directory, name), { recursive: true });
cpSync(join(ROOT, "LICENSE"), join(directory, "LICENSE"));
write("package.json", `${JSON.stringify({ ...manifest, files: undefined, publishConfig: { access } }, null, 2)}\n`);
write("CHANGELOG.md", changelog());

/** Each page's name in the tarball, by its path in the repository. @type {Map<string, string>} */
const pages = new Map([[resolve("README.md"), "README.md"]]);
for (const [, , target] of readFileSync("README.md", "utf8").matchAll(LINK)) {
  if (dirname(resolve(target)) === join(ROOT, "docs")) pages.set(resolve(target), `docs/${basename(target)}`);
}
for (const [path, name] of pages) {
  const page = readFileSync(path, "utf8").replace(LINK, (_link, text, target, anchor = "") => {
    const packed = pages.get(resolve(dirname(path), target));
    return packed ? `[${text}](${posix.relative(posix.dirname(name), packed)}${anchor})` : text;
  });
  write(name, page);
}

/** @returns {string} */
function changelog() {
  const title = `# ${manifest.name}\n`;
  const released = existsSync("CHANGELOG.md") ? readFileSync("CHANGELOG.md", "utf8").replace(title, "") : "";
  const notes = readdirSync(join(ROOT, ".changeset"))
    .filter((file) => file.endsWith(".md"))
    .map((file) => readFileSync(join(ROOT, ".changeset", file), "utf8").split(/^---\n/m))
    .filter(([, packages]) => packages.includes(`"${manifest.name}"`))
    .map(([, , note]) => `- ${note.trim().replace(/\n(?=.)/g, "\n  ")}\n`);
  return title + (notes.length > 0 ? `\n## Unreleased\n\n${notes.join("")}` : "") + released;
}

/**
 * @param {string} name
 * @param {string} text
 * @returns {void}
 */
function write(name, text) {
  mkdirSync(dirname(join(directory, name)), { recursive: true });
  writeFileSync(join(directory, name), text);
}
