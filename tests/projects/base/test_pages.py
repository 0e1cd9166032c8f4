from django.test import Client
from django.views.defaults import server_error


def test_after_logging_in_a_button_leads_back_to_its_page(db):
    response = Client().post("/jobs/1/stop/", headers={"Referer": "http://testserver/jobs/"})
    assert response.url == "/admin/login/?next=http%3A//testserver/jobs/"


def test_a_dialog_whose_session_has_ended_sends_the_whole_window_to_the_login(db):
    assert (
        Client().get("/admin/projects/project/add/", headers={"HX-Request": "true"})["HX-Redirect"]
        == "/admin/login/?next=/"
    )


def test_a_refresh_leaves_messages_for_the_page_that_the_user_will_see(console, project):
    console.client.post(f"/projects/{project.slug}/purge/", {"keep_versions": 1})
    assert b"Erased" not in console.client.get("/", headers={"X-Refresh": "1"}).content
    assert "Erased" in console.get("/").text


def test_errors_outside_any_page_say_what_to_do(db, rf):
    assert b"no page at this address" in Client().get("/nowhere/").content
    assert b"reload the page" in Client(enforce_csrf_checks=True).post("/admin/login/").content
    assert b"has the cause" in server_error(rf.get("/")).content


def test_a_dialog_that_is_saved_after_its_session_has_ended_is_told_so_and_not_sent_away(db):
    response = Client().post("/admin/projects/project/add/", headers={"HX-Request": "true", "HX-Target": "dialog"})
    assert response.status_code == 403 and "Log in in another tab" in response.text
