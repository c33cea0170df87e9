"""Simulated phones, reached only through sockets. Nothing here imports the rest of Phonewright.

`core` is the phone, `apps` run on it, and `android`, `ios` and `harmony` serve it over each platform's protocols.
`process` starts the servers; `control` answers `remote`, the client with which tests inspect and steer a phone.
"""
