/** The first text on standard input, which stays there to be read. Empty if none comes in time. */
export function peekStdin(milliseconds: number): Promise<string> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stdin.off('readable', finish).off('error', finish);
      const chunk = stdin.read() as Buffer | null;
      if (chunk) stdin.unshift(chunk);
      resolve(chunk?.toString() ?? '');
    };
    const timer = setTimeout(finish, milliseconds);
    stdin.on('readable', finish).on('error', finish).on('end', finish);
  });
}
