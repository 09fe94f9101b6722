"""What is known about particular sites. What decides a link's id is in web/urls.py."""
