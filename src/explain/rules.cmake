# The page of --explain=html becomes one C string, with its style and script in place.
set(page_folder ${CMAKE_CURRENT_LIST_DIR}/page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${page_folder}/page.html ${page_folder}/page.css ${page_folder}/page.js)
file(READ ${page_folder}/page.css STYLE)
file(READ ${page_folder}/page.js SCRIPT)
set(REPORT "@REPORT@")
file(READ ${page_folder}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
string(HEX "${page}" page)
string(REGEX REPLACE ".." "\\\\x\\0" page "${page}")
file(CONFIGURE OUTPUT generated/explain_page.inc CONTENT "static const char page[] = \"@page@\";\n" @ONLY)
