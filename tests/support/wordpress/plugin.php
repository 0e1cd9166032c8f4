<?php
// The site sends no mail and makes no request. It has events, and tests can close its API or lose an answer.
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_http_request', fn () => new WP_Error('tests', 'No requests leave this site.'));
add_action('init', fn () => register_post_type('event', ['label' => 'Events', 'public' => true, 'show_in_rest' => true]));
if (get_option('api_closed')) {
    add_filter('rest_authentication_errors', fn () => new WP_Error('closed', 'Closed.', ['status' => 403]));
}
add_filter('rest_post_dispatch', function ($response) {
    if ($response->get_status() === 201 && get_option('lose_answers')) {
        http_response_code(502);
        exit;
    }
    return $response;
});
