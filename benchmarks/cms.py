"""What moving a real WordPress to another costs each of them, in requests."""

import os
import shutil
import subprocess

from benchmarks import bench
from benchmarks.crawl import measure

POSTS = 20 if bench.QUICK else 300
PERMALINKS = "/%year%/%monthnum%/%postname%/"
FILL = """
    for ($number = 1; $number <= %d; $number++) wp_insert_post([
        'post_title' => "Notice $number", 'post_status' => 'publish', 'tags_input' => ['ward ' . $number %% 12],
        'post_date' => date('Y-m-d H:i:s', 1600000000 + $number * 200000),
        'post_content' => str_repeat("<p>The council gives notice $number of its works on the quay.</p>", 12),
    ]);"""


def main():
    cpf = bench.install()
    from tests.support.wordpress import wordpress_host

    def timed(what, site, *arguments):
        site.requests()
        run = measure(lambda: cpf.start(*arguments, stdout=subprocess.PIPE))
        requests = len(site.requests())
        bench.report(what, f"{requests:,} requests, {requests / POSTS:.2f} for each post; {run.seconds:.1f} s")

    with wordpress_host(lambda name: shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or name) as new_site:
        old, new = new_site("Old", PERMALINKS), new_site("New", PERMALINKS)
        old.php(FILL % POSTS)
        migrate = (
            "migratesite",
            old.url,
            "--to",
            "wordpress",
            "--out",
            "moved",
            "--project",
            "Old",
            "--site-url",
            new.url,
        )
        timed(f"Migrate a WordPress of {POSTS} posts", old, *migrate)
        timed("Migrate it again, unchanged", old, *migrate)

        saving = cpf.start("project", "Old", "--secret", "new", f"127.0.0.1:{new.port}", stdin=subprocess.PIPE)
        saving.communicate(new.password)
        publish = "publishsite", "moved", "--into", new.url, "--username", "admin", "--secret", "new"
        timed("Publish it to another WordPress", new, *publish)
        timed("Publish it again, unchanged", new, *publish)
        if (published := int(new.php("return wp_count_posts()->publish;"))) != POSTS:
            raise SystemExit(f"{published} of {POSTS} posts were published")


if __name__ == "__main__":
    main()
