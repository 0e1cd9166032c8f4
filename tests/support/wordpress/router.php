<?php
// For PHP's own server. The site's folder holds links to Debian's files, so WordPress is told where it is.
define('ABSPATH', getenv('SITE_FOLDER') . '/');
file_put_contents(ABSPATH . 'requests.log', "{$_SERVER['REQUEST_METHOD']} {$_SERVER['REQUEST_URI']}\n", FILE_APPEND);
if (is_file(ABSPATH . urldecode(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH)))) {
    if (!str_ends_with($_SERVER['SCRIPT_FILENAME'], '.php')) {
        return false;
    }
    require $_SERVER['SCRIPT_FILENAME'];
} else {
    $_SERVER['PHP_SELF'] = '/index.php';
    $_SERVER['PATH_INFO'] = '';
    require ABSPATH . 'index.php';
}
