"""Starts ministack, with the two things filled in that its CloudFormation lacks for a Cognito pool."""
from ministack.app import main
from ministack.services.cloudformation.provisioners import _RESOURCE_HANDLERS as handlers


def with_provider_url(provision):
    def provisioned(*arguments):
        pool, attributes = provision(*arguments)
        return pool, {**attributes, "ProviderURL": f"https://{attributes['ProviderName']}"}

    return provisioned


for step in ("create", "update"):
    handlers["AWS::Cognito::UserPool"][step] = with_provider_url(handlers["AWS::Cognito::UserPool"][step])
handlers["AWS::Cognito::ManagedLoginBranding"] = {"create": lambda name, *_: (name, {}), "delete": lambda *_: None}
main()
