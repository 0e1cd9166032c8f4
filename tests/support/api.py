"""The REST API as one user's token sees it."""

from django.test import Client

from projects.accounts.models import Token


class Api:
    """Routes are relative to /api/v1/. Each call asserts its status, by default any success, and returns the JSON."""

    def __init__(self, user):
        self.token = Token.issue(user, "Tests")
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def call(self, method, route, status=None, **arguments):
        url = route if route.startswith(("/", "http")) else f"/api/v1/{route}"
        reply = getattr(self.client, method)(url, **arguments)
        assert reply.status_code == status if status else 200 <= reply.status_code < 300, reply.content
        return reply

    def send(self, method, route, status, body):
        reply = self.call(method, route, status, data=body, content_type="application/json")
        return reply.json() if reply.content else None

    def get(self, route, /, status=None, **query):
        return self.call("get", route, status, query_params=query).json()

    def post(self, route, /, status=None, **body):
        return self.send("post", route, status, body)

    def put(self, route, /, status=None, **body):
        return self.send("put", route, status, body)

    def patch(self, route, /, status=None, **body):
        return self.send("patch", route, status, body)

    def delete(self, route, /, status=None):
        return self.send("delete", route, status, "")

    def every(self, route, /, **query):
        page = self.call("get", route, query_params=query).json()
        found = page["results"]
        while page["next"]:
            page = self.get(page["next"])
            found += page["results"]
        return found
