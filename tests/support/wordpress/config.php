<?php
define('DB_NAME', basename(getenv('SITE_FOLDER')));
define('DB_HOST', 'localhost:' . getenv('SITE_DB'));
define('DB_USER', '');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('SITE_URL'));
define('WP_SITEURL', WP_HOME);
define('WP_ENVIRONMENT_TYPE', 'local');  // Application passwords then work without HTTPS.
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
