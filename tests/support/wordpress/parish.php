<?php
// A parish's site, with one of each thing that a migration must get right.
function write(string $type, string $title, string $date, string $content, array $more = []): int {
    $post = ['post_type' => $type, 'post_title' => $title, 'post_date' => $date, 'post_content' => $content];
    return wp_insert_post($more + $post + ['post_status' => 'publish']);
}

function picture(string $name, string $alt, string $caption, int $colour): int {
    $file = wp_upload_dir('2021/05')['path'] . "/$name.png";
    $image = imagecreatetruecolor(800, 500);
    imagefill($image, 0, 0, $colour);
    imagepng($image, $file);
    $id = wp_insert_attachment(['post_title' => $name, 'post_excerpt' => $caption, 'post_mime_type' => 'image/png'], $file);
    wp_update_attachment_metadata($id, wp_generate_attachment_metadata($id, $file));
    update_post_meta($id, '_wp_attachment_image_alt', $alt);
    return $id;
}

update_option('timezone_string', 'America/Halifax');
update_option('posts_per_page', 2);
$clerk = wp_insert_user(['user_login' => 'clerk', 'display_name' => 'Parish Clerk', 'user_pass' => wp_generate_password(), 'role' => 'editor']);
$news = wp_insert_term('News', 'category')['term_id'];
$works = wp_insert_term('Roads & paths', 'category', ['parent' => $news])['term_id'];
$quay = picture('quay', 'The quay at low tide', 'Before the repairs', 0x336699);
$green = picture('grün-χωριό', 'The village green', '', 0x339966);
picture('unused', 'Nothing shows this', '', 0x996633);

$about = write('page', 'About', '2020-01-05 09:00:00', "The council has nine members.\n\nRead about <a href=\"/about/meetings/\">its meetings</a>.");
$meetings = write('page', 'Meetings', '2020-01-06 09:00:00', 'We meet in the hall on the first Monday.', ['post_parent' => $about]);
write('page', 'Byelaws', '2020-01-07 09:00:00', 'No page links here, and dogs must be on a lead.');
write('event', 'Summer fair', '2021-04-01 10:00:00', 'Stalls open at noon, and the band plays until dusk.');

$repairs = write('post', 'Quay repairs begin', '2021-05-03 22:30:00', "Work on the <b>north wall</b> starts next week.\n\n" . wp_get_attachment_image($quay, 'medium'), [
    'post_author' => $clerk, 'post_category' => [$works], 'tags_input' => ['harbour', 'money'],
]);
set_post_thumbnail($repairs, $green);
write('post', 'The year in review', '2021-12-30 12:00:00', 'Spring brought <a href="' . get_permalink($repairs) . "\">the repairs</a>.\n<!--nextpage-->\nAutumn brought floods.", ['post_category' => [$news]]);
write('post', 'Budget agreed', '2022-02-01 12:00:00', 'The precept stays as it was last year.', ['post_author' => $clerk, 'tags_input' => ['money']]);
write('post', 'For members', '2022-03-01 12:00:00', 'The door code is 4711.', ['post_password' => 'open']);
write('post', 'Half written', '2022-04-01 12:00:00', 'Not ready for anyone.', ['post_status' => 'draft']);

$comment = ['comment_post_ID' => $repairs, 'comment_author_email' => 'private@example.invalid'];
$question = wp_insert_comment($comment + ['comment_author' => 'A resident', 'comment_date' => '2021-05-04 08:00:00', 'comment_content' => 'Will the slipway stay open?']);
wp_insert_comment($comment + ['comment_author' => 'Parish Clerk', 'comment_date' => '2021-05-04 09:00:00', 'comment_content' => 'Yes, throughout.', 'comment_parent' => $question]);
wp_insert_comment($comment + ['comment_author' => 'A seller', 'comment_content' => 'Cheap watches', 'comment_approved' => 'spam']);

$menu = wp_create_nav_menu('Main');
$add = fn ($type, $object, $id, $parent = 0) => wp_update_nav_menu_item($menu, 0, [
    'menu-item-type' => $type, 'menu-item-object' => $object, 'menu-item-object-id' => $id, 'menu-item-parent-id' => $parent, 'menu-item-status' => 'publish',
]);
$add('post_type', 'page', $meetings, $add('post_type', 'page', $about));
$add('taxonomy', 'category', $news);
set_theme_mod('nav_menu_locations', ['primary' => $menu]);
