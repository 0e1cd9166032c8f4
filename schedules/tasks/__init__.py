TASKS = {"set-up-projects": "projects.SetUpProjects"}
