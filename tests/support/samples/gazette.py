"""A planned site with everything that the model of a site has."""

from tests.support.samples.site_plans import OLD, dead, feed, file, listing, page, post, site

MENU = [
    ("About us", "/about/", 0), ("Staff", "/about/staff/", 1), ("Lost", "/lost/", 1),
    ("More", "", 0), ("Boats", "/tag/boats/", 1), ("County", "https://county.example/", 1),
]  # fmt: skip
BOATS = {"name": "Boats", "taxonomy": "tag", "url": f"{OLD}/tag/boats/"}
COMMENTS = [
    {"content": f'<p>See <a href="{OLD}/about/">this</a>.</p>', "author": "Clerk", "id": "8", "parent": "7"},
    {"content": "<p>How deep?</p>", "author": "<A reader>", "id": "7", "date": "2014-02-04", "url": "javascript:x()"},
]


def gazette(to, notices=22, **options):
    flood = post(
        "/2014/02/flood/",
        "Flood & fire",
        "2014-02-03T09:00:00+01:00",
        links=["/pier.png"],
        author="The clerk",
        description="The river <rose>.",
        terms=[{"name": "River", "taxonomy": "category", "parent": "Town"}, BOATS],
        image={"url": f"{OLD}/pier.png", "alt": "The pier", "caption": "At low tide"},
        comments=COMMENTS,
        ward="East",
    )
    return site(
        page("/", "Welcome"),
        page("/about/", "About"),
        page("/about/staff/", "Staff"),
        page("/categories/locks.html", "Locks"),
        listing("/news/"),
        listing("/tag/boats/", "Boats", description="All about boats."),
        feed("/feed/"),
        file("/pier.png", "image/png"),
        dead("/lost/"),
        flood,
        *(post(f"/2013/01/notice-{n}/", date=f"2013-01-{n + 1:02}", terms=[BOATS]) for n in range(notices)),
        to=to,
        menu=MENU,
        **options,
    )
