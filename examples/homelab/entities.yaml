id: nas
kind: host
summary: Storage box in the cellar.
addresses: [nas.home.arpa, 192.168.1.10]
ssh_target: admin@nas.home.arpa
avoid:
  - Rebooting on Sunday night, when the disks are being scrubbed.
---
id: pi
kind: host
summary: Raspberry Pi that runs the small services.
addresses: [pi.home.arpa]
---
id: photos
kind: service
summary: The family's photo library.
important:
  - Run the photos-nightly backup before any upgrade.
locations:
  - {host: pi, path: /srv/photos, purpose: deploy}
---
id: photos-nightly
kind: backup
summary: Originals and the database.
of: photos
to: nas
keep_days: 90
restore_tests:
  - {day: 2026-03-01, worked: true}
---
id: sd-cards-wear-out
kind: memory
summary: Databases on the Pi go on the USB disk, because two SD cards wore out under them.
type: decision
about: pi
importance: 8
