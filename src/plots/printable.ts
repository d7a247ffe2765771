/** Names come from users' files. Their control codes must not reach a terminal, and are not allowed in SVG. */
export function printable(text: string): string {
  return text.replaceAll(/[\p{Cc}\ufffe\uffff]/gu, '�');
}
