"""Tell the files that hold credentials by their names."""

import re

_ENV_FILE = r"\.env.*|.+\.env|\.dev\.vars|\.flaskenv"
_CREDENTIAL = (
    rf"(?i){_ENV_FILE}"
    r"|.+\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|gpg|tfvars|tfstate(?:\.backup)?)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w.-]*"
    r"|\.(?:ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass|my\.cnf|htpasswd)"
    r"|(?:.*[._-])?(?:credentials?|secrets?|passwords?|api[_-]?keys?|service[_-]?account(?:key)?)"
    r"(?:[._-].*)?"
    r"|\.?(?:.*[_-])?(?:auth|token)(?:\.(?:json|txt|toml|ya?ml))?"
)


def is_credential(path: str) -> bool:
    """Whether ``path``, or a folder that it lies in, is named like a credential."""
    return any(re.fullmatch(_CREDENTIAL, part) for part in path.split("/"))


def is_env_file(path: str) -> bool:
    return re.fullmatch(_ENV_FILE, path.rpartition("/")[2]) is not None
