// Writes the API reference to out/api, from the doc comments of each library's entries.
import { join } from "node:path";
import { Application, type Context, Converter, type DeclarationReflection, ReflectionKind } from "typedoc";
import { REPOSITORY } from "../testing/index.js";
import { LIBRARIES } from "../testing/repository/packages.js";

const IMPORT_PATHS: ReadonlyMap<string, string> = new Map(
  LIBRARIES.flatMap(({ entries }) => Object.entries(entries).map(([path, file]) => [file, path])),
);

const app: Application = await Application.bootstrapWithPlugins({
  name: "tokenprep",
  entryPoints: [...IMPORT_PATHS.keys()],
  tsconfig: join(REPOSITORY, "tsconfig.json"),
  readme: "none",
  disableSources: true,
  excludeExternals: true,
  skipErrorChecking: true,
  navigation: { includeFolders: false },
  // Types that an export uses are documented too, though they cannot be imported.
  plugin: ["typedoc-plugin-missing-exports"],
});

// A module is listed by the path that users import, not by its source file.
app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context: Context, declared: DeclarationReflection) => {
  if (!declared.kindOf(ReflectionKind.Module)) return;
  const file = context.getSymbolFromReflection(declared)?.valueDeclaration?.getSourceFile().fileName;
  declared.name = IMPORT_PATHS.get(join(file ?? "")) ?? declared.name;
});

const project = await app.convert();
if (project) {
  app.validate(project);
  await app.generateDocs(project, join(REPOSITORY, "out/api"));
}
if (!project || app.logger.hasErrors()) process.exitCode = 1;
