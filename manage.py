#!/usr/bin/env python
"""`python manage.py X` is the same as `cpf X`."""

from cpfsite.cli import main

if __name__ == "__main__":
    main()
