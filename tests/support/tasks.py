"""Ways to try the built-in tasks: by name, on made-up files, and against a loopback server."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

from pipelines.catalogue import Catalogue
from pipelines.sdk import Item
from pipelines.sdk.testing import try_task

TASKS = Catalogue({})
_SETTING = ("documents", "resources", "secrets", "hosts", "home")


def attempt(task, item=None, /, **options):
    setting = {name: options.pop(name) for name in _SETTING if name in options}
    return try_task(TASKS[task], item, options=options, **setting)


def after(task, item, /, **options):
    attempt(task, item, **options)
    return item


def page(body, head="", **metadata):
    return Item("/page", f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>", "text/html", metadata)


def xml(text, **metadata):
    return Item("/document.xml", text, "application/xml", metadata)


def body(item):
    return item.text.partition("<body>")[2].rpartition("</body>")[0]


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(buffer := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    """A cell is a value, or a value and its number format."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = style or written.number_format
    book.save(buffer := BytesIO())
    return buffer.getvalue()


def docx(paragraphs, title=""):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    core = f'<coreProperties><title xmlns="http://purl.org/dc/elements/1.1/">{title}</title></coreProperties>'
    document = f"<w:document {namespace}><w:body>{paragraphs}</w:body></w:document>"
    return zipped({"word/document.xml": document, "docProps/core.xml": core})


def pdf(pages, title=""):
    """Each page is one line of ASCII text, or a list of lines that each have a size, a left edge, a top and a text."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Title({title})>>",
    ]
    for line in pages:
        lines = [(10, 20, 92, line)] if isinstance(line, str) else line
        stream = " ".join(f"BT /F {size} Tf {left} {792 - top} Td ({text}) Tj ET" for size, left, top, text in lines)
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    text, places = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        places += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{places}{trailer}".encode()


@contextmanager
def serving(answer):
    """`answer(request)` gives a status, a content type, a body and perhaps a wait. It has `url`, `host`, `requests`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            status, content_type, content, *wait = answer(self)
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After", str(*wait or [0]))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        try:
            yield SimpleNamespace(url=f"http://{host}", host=host, requests=requests)
        finally:
            server.shutdown()
