// Run from the repository's root, so that it covers tests/ and examples/ too: see tests/node/lint.
import typescript from 'typescript-eslint';

export default typescript.config(
  typescript.configs.recommended,
  typescript.configs.stylistic,
  { rules: { eqeqeq: 'error' } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: '../../examples/node/tsconfig.lint.json' } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['client/node/src/**'],
    ignores: ['client/node/src/grpc/**'],
    rules: { 'no-restricted-globals': ['error', 'Buffer', 'process', 'setImmediate'] },
  },
);
