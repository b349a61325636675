*** Settings ***
Documentation       An agent between a scripted model and a fake MCP server. The server also holds the agent to the
...                 specification, and a reply that the agent never asks the model for fails the test.

Resource            ../../resources/agent.resource


*** Test Cases ***
A Prompt Leads To A Tool Call And An Answer
    A Model And A Travel Server
    The Model Will Ask For The Weather In    Oslo
    The Model Will Say    It is warm in Oslo.
    Ask The Agent    Do I need a coat in Oslo?
    The Agent Should Answer    It is warm in Oslo.
    The Model Should Have Been Asked    Do I need a coat in Oslo?
    The Weather Should Have Been Fetched For    Oslo
    The Model Should Have Been Told    21 degrees in Oslo
    Nothing Should Have Been Booked

The Agent Signs In And Keeps Its Token From The Model
    A Model And A Travel Server    OAuth
    The Model Will Ask For The Weather In    Lima
    The Model Will Say    It is warm in Lima.
    Ask The Agent    Do I need a coat in Lima?
    Sign In For The Agent    Alice
    The Agent Should Answer    It is warm in Lima.
    The Weather Should Have Been Fetched For    Lima
    The Model Should Not Have Seen The Agent's Token

The Model Hears That The Server Has Crashed
    A Model And A Travel Server    Stdio
    The Server Will Crash While Booking
    The Model Will Book A Trip To    Rome
    The Model Will Say    I could not book it.
    Ask The Agent    Book me a trip to Rome.
    The Agent Should Answer    I could not book it.
    The Model Should Have Been Told    The tool failed: *

A Booking That Broke Off Is Not Repeated
    A Model And A Travel Server
    The Connection Will Drop While Booking
    The Model Will Book A Trip To    Rome
    The Model Will Say    Check your bookings before you try again.
    Ask The Agent    Book me a trip to Rome.
    The Agent Should Answer    Check your bookings before you try again.
    Booking Should Have Been Tried Once

The Model Hears That The Server Is Over Its Rate Limit
    A Model And A Travel Server
    The Server Is Over Its Rate Limit
    The Model Will Ask For The Weather In    Oslo
    The Model Will Say    Ask me later.
    Ask The Agent    Do I need a coat in Oslo?
    The Agent Should Answer    Ask me later.
    The Model Should Have Been Told    The tool failed: *

The Agent Waits Out The Model's Rate Limit
    A Model And A Travel Server
    The Model Is Over Its Rate Limit    times=1    seconds=1
    The Model Will Say    Hello.
    Ask The Agent    Say hello.
    The Agent Should Answer    Hello.
    The Agent Should Have Waited Before Asking Again    seconds=1

The Agent Gives Up On A Model That Stays Over Its Rate Limit
    A Model And A Travel Server
    The Model Is Over Its Rate Limit    times=always    seconds=0
    Ask The Agent    Say hello.
    The Agent Should Give Up    The model answered HTTP 429.
