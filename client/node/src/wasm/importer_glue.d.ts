import type { Exports } from '../importer/import_rig.js';
import type { Glue } from './instantiate.js';

declare const glue: Glue<Exports>;
export default glue;
