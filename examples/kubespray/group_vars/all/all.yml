# Variables that have nothing to do with tolerations are passed over, Jinja included.
upstream_dns_servers:
  - "{{ site_resolver }}"
