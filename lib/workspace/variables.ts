const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Replaces each `${NAME}` or `${NAME:-default}`. */
export function withVariables(text: string, valueOf: (name: string, fallback: string | undefined) => string): string {
  return text.replace(VARIABLE, (_, name, fallback) => valueOf(name, fallback));
}
