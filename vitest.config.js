import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => {
  const isQuick = mode === 'quick';
  return {
    test: {
      include: [`test/**/*.${mode === 'long' ? 'long' : 'test'}.ts`],
      globalSetup: 'test/support/global-setup.js',
      setupFiles: [
        'test/support/environment.js',
        `test/support/${isQuick ? 'without-processes' : 'note-codes'}.js`,
      ],
      // Loading the source anew for each file would take two minutes.
      isolate: false,
      // One more than there are cores, since a test often waits for a tool.
      maxWorkers: availableParallelism() + (isQuick ? 0 : 1),
      // To start a tool, the kernel copies the page tables of the whole heap.
      execArgv: ['--max-old-space-size=768'],
      testTimeout: 180_000,
      hookTimeout: 180_000,
    },
  };
});
