// One process, so that the tests share one browser.
import './authoring_test';
import './demos_test';
import './ground_test';
import './page_server_test';
import './sources_test';
import './three_test';
