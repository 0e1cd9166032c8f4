<?php
/**
 * Plugin Name: Categories and tags for pages
 * Description: Shows the categories and tags of pages in the editor, and lists pages in their archives.
 */
add_action('init', function () {
    register_taxonomy_for_object_type('category', 'page');
    register_taxonomy_for_object_type('post_tag', 'page');
});
add_action('pre_get_posts', function ($query) {
    if (!is_admin() && $query->is_main_query() && ($query->is_category() || $query->is_tag())) {
        $query->set('post_type', ['post', 'page']);
    }
});
