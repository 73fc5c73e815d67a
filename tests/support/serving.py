"""A real server on a free port, in this process, with a client that has its token."""

import json
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx

from copydesk.agents.loading import import_libraries
from copydesk.llm.provider import warm_up
from copydesk.server.application import make_application
from copydesk.server.core.desk import Desk
from copydesk.server.guards import Access
from copydesk.server.listener import make_server, open_port


class Client(httpx.Client):
    """Has `desk`, and `access`, whose `address` lets a browser in."""

    def start(self, question="What happened in the fourth quarter?", **order):
        response = self.post("/api/runs", json={"question": question, **order})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def events(self, id):
        """Each event's name and data, until the run ends."""
        with self.stream("GET", f"/api/runs/{id}/events") as stream:
            for line in stream.iter_lines():
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield name, json.loads(line.removeprefix("data: "))

    def finish(self, id):
        assert [*self.events(id)][-1][0] == "end"
        return self.get(f"/api/runs/{id}").json()

    def upload(self, files, **params):
        return self.post("/api/documents", files=[("files", each) for each in files.items()], params=params)


@contextmanager
def serving(folder=".", max_cost=None, url=None):
    warm_up()
    import_libraries()
    with open_port(0) as listening:
        desk, access = Desk(Path(folder), max_cost), Access(listening.getsockname()[1], url=url)
        server = make_server(make_application(desk, access))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        try:
            with Client(
                base_url=access.local, headers={"Authorization": f"Bearer {access.token}"}, timeout=90
            ) as client:
                client.desk, client.access = desk, access
                yield client
        finally:
            desk.runs.stop_all()
            server.should_exit = True
            thread.join(10)
