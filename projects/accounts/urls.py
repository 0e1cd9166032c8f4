from django.contrib.auth.models import User
from django.urls import path

from projects.accounts import views
from projects.accounts.models import Token
from projects.base.admin import list_page

urlpatterns = [
    path("users/", list_page(User), name="users"),
    path("users/<int:pk>/unlock/", views.unlock, name="user-unlock"),
    path("password/", views.change_password, name="password"),
    path("tokens/", list_page(Token), name="tokens"),
]
