*** Settings ***
Documentation       Which role may call which tool. Each cell is one call, on a fresh page. "no" passes only on the
...                 site's own refusal, and only if the page is as it was.

Resource            ../../resources/wiki.resource

Suite Setup         Connect Each Role
Test Template       Access Should Be


*** Test Cases ***    TOOL            ARGUMENTS                              VIEWER    EDITOR    ADMIN
Reading A Page        read_page       {"title": "${PAGE}"}                   yes       yes       yes
Writing A Page        write_page      {"title": "${PAGE}", "text": "New"}    no        yes       yes
Deleting A Page       delete_page     {"title": "${PAGE}"}                   no        no        yes
Listing Members       list_members    {}                                     no        no        yes

No Tool Is Left Out
    [Documentation]    A new tool fails this test. Give it a row above, or a test in private_data.robot.
    [Template]    NONE
    The Tools Should Be    whoami    read_page    write_page    delete_page    list_members
    ...    add_note    get_note    find_notes    delete_note
