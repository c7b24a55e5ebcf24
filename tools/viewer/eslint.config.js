// Run from the repository's root, so that it covers tests/ and examples/ too: see `./dev lint`.
import typescript from 'typescript-eslint';

export default typescript.config(
  typescript.configs.recommendedTypeChecked,
  typescript.configs.stylistic,
  {
    languageOptions: {
      parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': [
        'error',
        { allowForKnownSafeCalls: [{ from: 'package', name: 'test', package: 'node:test' }] },
      ],
      '@typescript-eslint/no-non-null-assertion': 'error',
      // Names from files stay text.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
  { files: ['tests/**'], rules: { '@typescript-eslint/explicit-function-return-type': 'off' } },
);
