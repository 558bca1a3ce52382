export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
