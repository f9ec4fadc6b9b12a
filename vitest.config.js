import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => {
  const isQuick = mode === 'quick';
  return {
    test: {
      include: [`test/**/*.${mode === 'seeded' ? 'seeded' : 'test'}.ts`],
      globalSetup: 'test/support/global-setup.js',
      setupFiles: [
        'test/support/environment.js',
        `test/support/${isQuick ? 'without-processes' : 'note-codes'}.js`,
      ],
      // Loading the source anew for each file would take two minutes.
      isolate: false,
      // Vitest leaves one core idle by default, which doubles the run on a machine with two.
      maxWorkers: '100%',
      testTimeout: 180_000,
      hookTimeout: 180_000,
    },
  };
});
