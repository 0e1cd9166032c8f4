"""Small WordPress export files."""


def item(id, title, content="", home="http://old.example/"):
    return (
        f"<item><title>{title}</title><link>{home}{title.lower()}/</link><wp:post_id>{id}</wp:post_id>"
        f"<content:encoded><![CDATA[{content}]]></content:encoded><wp:post_date>2020-01-02 03:04:05</wp:post_date>"
        "<wp:post_type>post</wp:post_type><wp:status>publish</wp:status></item>"
    )


def export(home, *items):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><rss xmlns:wp="http://wordpress.org/export/1.2/"'
        ' xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel><title>Harbour</title><link>{home}</link><wp:wxr_version>1.2</wp:wxr_version>{''.join(items)}"
        "</channel></rss>"
    ).encode()
