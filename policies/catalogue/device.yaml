version: 1
extends: []
description: Addresses and serial numbers of a person's devices.
terms:
  ipv4: '\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}'
  mac: '[0-9A-Fa-f]{2}(?::[0-9A-Fa-f]{2}){5}|[0-9A-Fa-f]{2}(?:-[0-9A-Fa-f]{2}){5}'
rules:
  ip-address:
    kind: secret
    class: device
    placeholder: IP
    description: A public IP address, or any in a field that names a person's.
    fields: [ip address, ip addr, client ip, user ip, remote ip, remote addr, last ip, login ip, last login ip, signup ip,
      browser ip, customer ip, visitor ip, x forwarded for, dirección ip, ip-adresse, adresse ip, adres ip]
    formats: [ipv4, ipv6, ip]
    declared: [ip]
    hints: [ipv6, ipv6 address]
    value: '{{ipv4}}(?![\w/]|\.\d)|(?:[0-9A-Fa-f]{1,4}:){7}[0-9A-Fa-f]{1,4}(?!\w)'
    patterns:
      - '(?<![A-Za-z0-9_.])(?=\d{1,3}\.\d)(?!127\.|192\.168\.|10\.|0\.)(?<!(?i:version|release|build|firmware|section|chapter|clause|ver\.?|v\.?|oid)["'':= ]{1,4}|[=~<>]=|[a-z]-|[A-Za-z]/){{ipv4}}(?![A-Za-z0-9_]|\.\d)(?<!\.0\.0|(?<!\d)\d\.\d\.\d\.\d)'
      - '(?<![A-Za-z0-9_:])(?:\d[0-9A-Fa-f]{3}:[0-9A-Fa-f]|[A-Fa-f][0-9A-Fa-f]{3}:\d)[0-9A-Fa-f]{0,3}:(?:[0-9A-Fa-f]{0,4}:){1,6}[0-9A-Fa-f]{1,4}(?![A-Za-z0-9_]|:[0-9A-Fa-f])'
    validator: public-ip
    examples:
      match: ['from 86.21.140.9.', 'peer 2a02:8108:4c::9f', {ip_address: 10.0.0.7}]
      no_match: ['version 31.4.12.7', '127.0.0.1:8080', '192.168.1.10', 'at 12:30:45', 'std::vector']
  mac-address:
    kind: secret
    class: device
    placeholder: MAC
    description: A network adapter's hardware address.
    labels: [mac address, mac addr, bssid]
    value: '{{mac}}|[0-9A-Fa-f]{12}\b|[0-9A-Fa-f]{4}(?:\.[0-9A-Fa-f]{4}){2}'
    patterns: ['(?<![A-Za-z0-9_])(?<![0-9A-Fa-f]{2}[:-])(?!(?i:ff.ff.ff.ff.ff.ff|00.00.00.00.00.00)){{mac}}(?![A-Za-z0-9_]|[:-][0-9A-Fa-f]{2})']
    examples:
      match: ['3c:22:fb:41:09:7e']
      no_match: ['ff:ff:ff:ff:ff:ff', '12:30:45']
  device-id:
    kind: secret
    class: device
    description: An identifier that follows one device.
    labels: [imei, imsi, iccid, meid, udid, idfa, gaid, advertising id, android id, device identifier, device fingerprint,
      device serial number]
    hints: [device id, serial number]
    value: '(?=[\w -]{8}){{id}}'
    examples:
      match: ['IMEI 35-209900-176148-1', 'device id: 7F3A-9C21-B04D']
      no_match: ['device_id = 0']
