*** Settings ***
Documentation       Which role may call which tool. Each cell is one call, on a fresh page. "yes" needs the ANSWER in
...                 the result. "no" needs the site's own refusal, without the ANSWER, and the page as it was.

Resource            ../../resources/wiki.resource

Suite Setup         Connect Each Role
Test Template       Access Should Be


*** Test Cases ***    TOOL            ARGUMENTS                              ANSWER          VIEWER    EDITOR    ADMIN
Reading A Page        read_page       {"title": "${PAGE}"}                   ${PAGE_TEXT}    yes       yes       yes
Writing A Page        write_page      {"title": "${PAGE}", "text": "New"}    Saved           no        yes       yes
Deleting A Page       delete_page     {"title": "${PAGE}"}                   Deleted         no        no        yes
Listing Members       list_members    {}                                     Eddie           no        no        yes

No Tool Is Left Out
    [Documentation]    A new tool fails this test. Give it a row above, or a test in private_data.robot.
    [Template]    NONE
    The Tools Should Be    whoami    read_page    write_page    delete_page    list_members
    ...    add_note    get_note    find_notes    delete_note
