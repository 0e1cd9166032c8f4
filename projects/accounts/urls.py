from django.urls import path

from projects.accounts.views import tokens, users

urlpatterns = [
    path("users/", users.user_list, name="users"),
    path("users/new/", users.edit, name="user-new"),
    path("users/<int:pk>/", users.edit, name="user"),
    path("users/<int:pk>/delete/", users.delete, name="user-delete"),
    path("password/", users.change_password, name="password"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
]
