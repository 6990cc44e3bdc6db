"""The real server on a free loopback port, and a stand-in for the model."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace

import httpx

from cutline.errors import CutlineError, PhotoError
from cutline.options import Options
from cutline.photos.decode import decode
from cutline.record import Caption, Record
from cutline.web.api import PhotoQueue
from cutline.web.listen import address, open_port, server_for
from cutline.web.service import service_app
from tests.browser import shop


class Model:
    """Gives every photo the same record, with the photo's digest for a fingerprint. Waits while `go` is clear."""

    def __init__(self, record=None):
        self.record, self.asked, self.go = record or shop(), [], threading.Event()
        self.go.set()

    def __call__(self, photo, options):
        self.asked.append(options)
        assert self.go.wait(60)
        try:
            decode(photo)
        except PhotoError as error:
            return Record(image="", error=str(error))
        if options.article_text == "too short":
            raise CutlineError("the article is too short")
        captions = (Caption(f"A sign reads {options.focus}."),) if options.focus else self.record.captions
        return replace(self.record, captions=captions, file_fingerprint=hashlib.sha256(photo).hexdigest())


@contextmanager
def running(app):
    """A client of `app`, whose `base_url` a browser can open too."""
    with open_port("127.0.0.1", 0) as listener:
        url, server = address(listener), server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.get("/openapi.json")
                yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def service(model=None, settings=None, *, token=None, megabytes=1, places=4):
    worker = PhotoQueue(model or Model(), settings or Options())
    return running(service_app(worker, token=token, megabytes=megabytes, places=places))
