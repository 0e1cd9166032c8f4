<?php
// Runs the code on standard input inside the site, and prints what it returns as JSON.
define('ABSPATH', getenv('SITE_FOLDER') . '/');
define('WP_INSTALLING', (bool) getenv('INSTALLING'));
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require ABSPATH . 'wp-load.php';
require_once ABSPATH . 'wp-admin/includes/upgrade.php';
require_once ABSPATH . 'wp-admin/includes/export.php';
WP_INSTALLING || wp_set_current_user(1);
echo json_encode(eval(stream_get_contents(STDIN)));
