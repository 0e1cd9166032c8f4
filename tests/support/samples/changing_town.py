"""A small site with sections, posts, pictures and comments, whose pages can be edited while it is served."""

from dataclasses import dataclass, field

from tests.support.loopback import Reply, Site, image, redirect
from tests.support.samples.sites import NAMES, WORDS, prose


@dataclass
class Page:
    title: str
    text: str
    links: list = field(default_factory=list)
    anchor: str = "more"
    picture: str = ""
    date: str = ""  # Only a post has one.
    tag: str = ""
    author: str = ""
    comment: str = ""  # Where its one comment links to.


class Town(Site):
    def __init__(self, dice):
        super().__init__({})
        self.dice, self.menu, self.footer = dice, ["/", "/harbour/", "/news/"], "Written by the parish council"
        self.files = {"/pier.png": "pier", "/quay.png": "quay"}
        self.renamed = {}
        self.pages = {
            path: Page(title, prose(path))
            for path, title in (("/", "Ottermouth"), ("/harbour/", "Harbour"), ("/school/", "School"))
        }
        for number in range(9):
            self.add(is_post=number % 3 == 0)
        for page in self.pages.values():
            page.links = self.some_links()
        self.put_up()

    def add(self, *, is_post):
        dice = self.dice
        name = f"{dice.choice(NAMES)} {dice.randrange(1000)}"
        page = Page(name, prose(name), self.some_links(), picture=dice.choice(["", *self.files]))
        folder = "/news/" if is_post else dice.choice(["/harbour/", "/school/"])
        if is_post:
            page.date, page.tag, page.author = self.some_date(), dice.choice(WORDS[:3]), dice.choice(["Clerk", "Mayor"])
            page.comment = dice.choice(list(self.pages))
        self.pages[f"{folder}{name.lower().replace(' ', '-')}.html"] = page

    def some_date(self):
        return f"202{self.dice.randrange(3)}-0{self.dice.randint(1, 9)}-1{self.dice.randrange(9)}"

    def some_links(self):
        paths = self.dice.sample([*self.pages, "/harbour/soon.html"], 2)
        return [path + self.dice.choice(["", "#more"]) for path in paths]

    def some_path(self, *, posts=None):
        """Return a page that is no section: a post, no post, or either."""
        leaves = [path for path, page in self.pages.items() if path[-1] != "/" and posts in (None, bool(page.date))]
        return self.dice.choice(leaves)

    def put_up(self):
        pages = {**self.pages, "/news/": Page("News", "")}
        self.routes = {path: Reply(self._markup(path, page)) for path, page in pages.items()}
        self.routes |= {path: image(name) for path, name in self.files.items()}
        self.routes |= {old: redirect(new) for old, new in self.renamed.items()}

    def _markup(self, path, page):
        below = [each for each in self.pages if each != path and each.rstrip("/").rpartition("/")[0] + "/" == path]
        links = "".join(f'<li><a href="{each}">See {each.strip("/")}</a>' for each in (*page.links, *below))
        menu = "".join(f'<li><a href="{each}">{each.strip("/").title() or "Home"}</a>' for each in self.menu)
        head = byline = comments = ""
        if page.date:
            head = f"""<meta property="og:type" content="article"><meta name="author" content="{page.author}">
                <meta property="article:published_time" content="{page.date}">
                <meta property="og:image" content="{self.origin}{page.picture or "/none.png"}">"""
            byline = f'<p class="tags"><a rel="tag" href="/tag/{page.tag}/">{page.tag}</a></p>'
            comments = f"""<div id="comments"><ol class="comment-list"><li class="comment" id="comment-1">
                <b class="comment-author">A reader</b><div class="comment-content">
                <p>On {page.title}, see <a href="{page.comment}">this</a>.</p></div></li></ol></div>"""
        picture = f'<img src="{page.picture}" alt="A view">' if page.picture and not page.date else ""
        return f"""<!DOCTYPE html><html lang="en"><title>{page.title} | Ottermouth</title>{head}
            <nav id="menu"><ul>{menu}</ul></nav>
            <main><h1>{page.title}</h1>{byline}<p class="lead">{page.text}</p>{picture}
            <h2 id="{page.anchor}">More on {page.title}</h2><ul>{links}</ul></main>{comments}
            <div id="next">After {page.title}, on {page.date or "any day"}, come again</div>
            <footer id="foot"><p>{self.footer}</p></footer>"""
