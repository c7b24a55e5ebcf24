import type { Exports } from '../engine/library.js';
import type { Glue } from './instantiate.js';

declare const glue: Glue<Exports>;
export default glue;
