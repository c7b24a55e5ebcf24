// One process, so that the tests share one browser.
import './animation_test';
import './authoring_test';
import './authority_test';
import './demos_test';
import './edits_test';
import './faults_test';
import './ground_test';
import './model_test';
import './page_server_test';
import './recording_test';
import './saving_test';
import './set_up_test';
import './sources_test';
import './three_test';
