import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import dglpool
from tests.support.files import write_tu_zip


@pytest.fixture
def requests(tmp_path, monkeypatch):
    """Serves TOY whole, SHORT cut off and PAGE as a web page, on loopback."""
    archive, seen = write_tu_zip(tmp_path / "served.zip").read_bytes(), []
    answers = {
        "/TOY.zip": (archive, len(archive)),
        "/SHORT.zip": (archive[:99], len(archive)),
        "/PAGE.zip": (b"<p>", 3),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            body, length = answers.get(self.path, (b"", 0))
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("DGLPOOL_TU_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield seen
        server.shutdown()


def test_a_dataset_is_downloaded_once(requests):
    assert len(dglpool.load_dataset("TOY")) == len(dglpool.load_dataset("TOY")) == 3
    assert requests == ["/TOY.zip"]


@pytest.mark.parametrize(
    ("name", "message"), [("SHORT", "not a whole zip"), ("PAGE", "not a whole zip"), ("TYPO", "nor a TU dataset")]
)
def test_a_failed_download_leaves_nothing(name, message, requests, tmp_path):
    with pytest.raises(OSError, match=message):
        dglpool.load_dataset(name)
    assert not list((tmp_path / "cache").glob("*"))


def test_offline_says_where_to_put_the_file():
    with pytest.raises(OSError, match=r"If you are offline, copy that zip to .*TOY\.zip"):
        dglpool.load_dataset("TOY")
