"""One module for each part of the app. A GET shows a page, and a POST calls the core and leads to one."""
