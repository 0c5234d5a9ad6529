"""Elasticsearch, OpenSearch and Kibana. The official clients are imported on connecting."""
